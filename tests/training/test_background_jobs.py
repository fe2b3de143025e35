import threading

from pages.common.lab.jobs import Job
from prs_core.errors import InputError


def ended(job):
    job.thread.join(10)
    assert not job.running
    return job.status


def endless(progress):
    while True:
        progress(0.5, "Working")
        threading.Event().wait(0.005)


def failing(error):
    def work(progress):
        raise error

    return work


def test_a_job_gives_its_result():
    assert ended(Job(lambda progress: 42)).result == 42


def test_a_job_stops_when_cancelled():
    job = Job(endless)
    job.cancel()
    assert (ended(job).result, job.status.error) == (None, "")


def test_a_job_stops_when_its_session_lets_go_of_it():
    thread = Job(endless).thread
    thread.join(10)
    assert not thread.is_alive()


def test_bad_input_is_told_and_a_fault_is_logged_without_its_message(caplog):
    assert ended(Job(failing(InputError("Row 3 is empty.")))).error == "Row 3 is empty."
    assert not caplog.text
    status = ended(Job(failing(KeyError("patient 12345"))))
    assert "fault in this program" in status.error
    assert "KeyError" in caplog.text
    assert "12345" not in caplog.text + status.error
