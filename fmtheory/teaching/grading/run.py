"""Run a submission to its end, even if one of its cells never ends or kills the kernel."""

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import Execute

STOPPED = "CellStopped"


class RunCells(Execute):
    """Not every loop can be interrupted, so start again in a new kernel, without that cell."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        self.interrupt_on_timeout, self.shutdown_kernel = False, "immediate"
        self.stopped: set[int] = set()
        while True:
            try:
                return super().preprocess(nb, resources)
            except _StartAgain:
                self.log.warning("Starting again without the cell that did not finish.")

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict, index: int
    ) -> tuple[NotebookNode, dict]:
        if index in self.stopped:
            return cell, resources
        try:
            return super().preprocess_cell(cell, resources, index)
        except (CellTimeoutError, DeadKernelError) as error:
            why = f"This cell ran for more than {self.timeout} seconds, or ended the kernel."
            cell.outputs = [new_output("error", ename=STOPPED, evalue=why, traceback=[why])]
            self.stopped.add(index)
            raise _StartAgain from error


class _StartAgain(Exception):
    pass
