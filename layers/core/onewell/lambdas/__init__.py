"""What the Lambda functions under `functions/` share. They import it first, which makes their other imports faster."""

from onewell.core.memory import collect_garbage_rarely

collect_garbage_rarely()
