"""Whatever workers, sweepers and callers do, in any order, the record keeps its promises."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from doclane.errors import DoclaneError
from doclane.jobs import transitions
from doclane.jobs.next_action import next_action
from doclane.jobs.record import OPEN_STATES, Record
from doclane.jobs.stored import Callback

HOLDERS = st.sampled_from("abc")
LEASE_SECONDS = 60


class Job(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.now = 1000.0
        task = {"operation": "convert", "source": "s", "destination": "d/", "callback_url": "u"}
        self.record = Record(tenant="t", id="j", created_at=self.now, callback=Callback(), **task)
        self.record.options["password"] = "secret"
        self.endings = {}

    def apply(self, transition, *arguments):
        before = self.record.model_copy(deep=True)
        changed = transition(self.record, *arguments)
        assert changed or self.record == before
        self.record = Record.model_validate_json(self.record.model_dump_json())
        return changed

    @rule(seconds=st.sampled_from([1, 10, 100]))
    def wait(self, seconds):
        self.now += seconds

    @rule(holder=HOLDERS)
    def start(self, holder):
        was = self.record.state
        assert (
            not self.apply(transitions.start, self.now, holder, LEASE_SECONDS) or was == "pending"
        )

    @rule(holder=HOLDERS, outcome=st.sampled_from(["success", "bad file", "fault", "hand back"]))
    def end(self, holder, outcome):
        if not transitions.holds(self.record, holder):
            return
        attempts, faults = self.record.attempts, self.record.faults
        if outcome == "success":
            outputs = {"manifest.json": f"d/{holder}/manifest.json"}
            self.apply(transitions.begin_publishing, self.now, outputs, [], False)
        elif outcome == "hand back":
            self.apply(transitions.hand_back, self.now)
            assert (self.record.attempts, self.record.faults) == (attempts - 1, faults)
        else:
            self.apply(transitions.fail, self.now, DoclaneError("timeout", "", outcome == "fault"))
            assert outcome == "fault" or self.record.state == "failed"

    @rule(times=st.sampled_from([1, transitions.MAX_OUTAGES]))
    def meet_outages(self, times):
        if self.record.state == "running":
            self.record.outages += times - 1
            self.apply(
                transitions.requeue_after_outage, self.now, DoclaneError("store_unavailable", "")
            )
            assert times == 1 or self.record.state == "failed"

    @rule()
    def publish(self):
        self.apply(transitions.succeed)

    @rule()
    def discard(self):
        self.apply(transitions.finish_discarding)

    @rule()
    def sweep(self):
        alive = self.record.lease_until > self.now
        assert not (self.apply(transitions.expire_lease, self.now) and alive)

    @rule(transition=st.sampled_from([transitions.cancel, transitions.retry]))
    def ask(self, transition):
        self.apply(transition, self.now)

    @invariant()
    def each_run_is_seen_to_end_once(self):
        job = self.record.as_job()
        ending = (job["state"], job["outputs"], job["error"], job["finished_at"])
        if job["state"] not in OPEN_STATES or job["run"] in self.endings:
            assert self.endings.setdefault(job["run"], ending) == ending

    @invariant()
    def the_fields_agree_with_the_state(self):
        record, job = self.record, self.record.as_job()
        assert (record.holder is not None) == (record.state in transitions.LEASED)
        assert bool(job["outputs"]) == (job["state"] == "succeeded")
        assert bool(job["error"]) == (job["state"] == "failed")
        assert not (record.is_final and "password" in record.options)
        assert (record.wanted_marker() is None) == (record.phase == "settled")
        assert 0 <= record.attempts <= transitions.MAX_FAULTS + transitions.MAX_LOST_LEASES

    def teardown(self):
        """Nothing is stuck: even if every worker dies, sweeps alone bring the job to an end."""
        for _ in range(transitions.MAX_LOST_LEASES + 1):
            self.now += 2 * LEASE_SECONDS
            match next_action(self.record, self.now):
                case "expire_lease" | "publish":
                    self.sweep()
                case "discard":
                    self.discard()
            self.start("a")
        self.discard()
        assert next_action(self.record, self.now) == "call_back"


TestJob = Job.TestCase
TestJob.settings = settings(
    max_examples=60, stateful_step_count=60, deadline=None, derandomize=True
)
