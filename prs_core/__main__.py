from prs_core.cli import main

main()
