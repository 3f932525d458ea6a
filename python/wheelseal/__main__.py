"""`python -m wheelseal` is the program."""

import os
import sys

from wheelseal import find_program

if __name__ == "__main__":
    os.execv(find_program(), ["wheelseal", *sys.argv[1:]])
