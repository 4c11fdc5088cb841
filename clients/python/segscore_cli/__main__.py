from segscore_cli.main import main

main()
