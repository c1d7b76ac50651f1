import sys

from gdgym.cli.main import main

sys.exit(main())
