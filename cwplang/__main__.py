from cwplang.cli.main import main

main()
