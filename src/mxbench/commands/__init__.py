"""What each command does. The command line, the API and the asv plugin all call these."""
