from litfass.cli import main

main(prog_name="litfass")
