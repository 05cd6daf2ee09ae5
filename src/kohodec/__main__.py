"""`python -m kohodec`."""

from kohodec.cli import main

raise SystemExit(main())
