"""What the stored formats of earlier releases need. The rest of the code knows only today's formats."""
