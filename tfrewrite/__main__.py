from tfrewrite.cli.main import main

main()
