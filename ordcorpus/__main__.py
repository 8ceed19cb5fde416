"""`python -m ordcorpus`, for where the scripts folder is not on the path."""

from ordcorpus.cli.main import main

if __name__ == "__main__":
    main()
