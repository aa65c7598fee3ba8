"""Runs workers so that a seed alone decides whose store call comes next, and which one dies where."""

import dataclasses
import threading


class Killed(BaseException):
    """Like a kill, no `except Exception` sees it."""


class Watched:
    """A store that calls back before each call. A batch of writes is cut up, as DynamoDB's is not atomic."""

    def __init__(self, store, before):
        self._store, self._before = store, before

    def commit(self, transactions):
        return [self.__getattr__("commit")([each])[0] for each in transactions]

    def __getattr__(self, name):
        def call(*arguments):
            self._before()
            result = getattr(self._store, name)(*arguments)
            return iter(list(result)) if name in ("query", "browse") else result

        return call


def watched(backend, before):
    return dataclasses.replace(backend, store=Watched(backend.store, before))


def dying_after(backend, calls):
    remaining = iter(range(calls))

    def count():
        if next(remaining, None) is None:
            raise Killed

    return watched(backend, count)


def interleave(backend, workers, chance, mortality=0.0):
    """Each worker takes a backend. One that is killed starts again, as its message would be delivered again."""
    turns = [threading.Semaphore(0) for _ in workers]
    running, errors, finished = list(range(len(workers))), [], threading.Event()

    def pass_turn(current=None):
        # Staying with one worker for a while lets it fall far behind, or get far ahead of, the others.
        turns[current if current is not None and chance.random() < 0.7 else chance.choice(running)].release()

    def run(number):
        def before_call():
            pass_turn(number)
            turns[number].acquire()
            if chance.random() < mortality:
                raise Killed

        turns[number].acquire()
        while number in running:
            try:
                workers[number](watched(backend, before_call))
                running.remove(number)
            except Killed:
                continue
            except Exception as error:
                errors.append(error)
                running.remove(number)
        pass_turn() if running else finished.set()

    for number in running[:]:
        threading.Thread(target=run, args=[number], daemon=True).start()
    pass_turn()
    assert finished.wait(120)
    if errors:
        raise errors[0]
