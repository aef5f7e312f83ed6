"""`python -m problemsetting` is the `bon` command."""

from problemsetting.cli.main import main

main()
