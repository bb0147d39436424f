from rprof.cli import main

main()
