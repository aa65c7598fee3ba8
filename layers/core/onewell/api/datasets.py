from onewell.api.routing import Routes

GROUPS: tuple[Routes, ...] = ()
