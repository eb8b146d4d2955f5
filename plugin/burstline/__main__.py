"""`python -m burstline`."""

from burstline.cli import main

main()
