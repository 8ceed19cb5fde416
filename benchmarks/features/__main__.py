"""python -m benchmarks.features: the command."""

from benchmarks.features.command import main

if __name__ == "__main__":
    main()
