from sarcover.cli import main

main()
