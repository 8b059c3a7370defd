from duckfuse.cli import main

main(prog_name="duckfuse")
