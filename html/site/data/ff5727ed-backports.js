mxbenchData("ff5727ed-backports",[{"old":"v1.x","new":"master","gains":[]},{"old":"master","new":"v1.x","gains":[]}]);
