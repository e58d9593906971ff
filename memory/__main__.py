from yester.cli import main

main()
