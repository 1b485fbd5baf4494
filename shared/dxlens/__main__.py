from dxlens.cli.root import main

main()
