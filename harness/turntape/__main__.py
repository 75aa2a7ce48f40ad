from turntape.cli import main

main(prog_name="turntape")
