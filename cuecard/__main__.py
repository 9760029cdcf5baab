from cuecard.app.cli import main

main()
