"""Scripts that maintain and publish the workbook. They are not part of the wheel."""
