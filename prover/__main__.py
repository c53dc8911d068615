"""`python -m prover` is the `prover` command."""

from prover.cli.main import main

if __name__ == "__main__":
    main()
