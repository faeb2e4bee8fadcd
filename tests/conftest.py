import pytest

pytest.register_assert_rewrite("agreement", "brute_force", "support")
