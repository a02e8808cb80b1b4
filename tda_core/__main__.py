from tda_core.cli import main

raise SystemExit(main())
