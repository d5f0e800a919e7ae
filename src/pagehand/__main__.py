from pagehand.cli import main

raise SystemExit(main())
