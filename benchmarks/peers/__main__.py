"""python -m benchmarks.peers: the command."""

from benchmarks.peers.command import main

main()
