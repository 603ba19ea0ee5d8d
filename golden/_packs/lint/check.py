import os
import sys

print(os.environ["LINT_HOME"], *sys.argv[1:], sep="\n")
