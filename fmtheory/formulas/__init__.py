"""The symbols of the workbook, and the formulas at which its derivations start and end."""
