"""The prober: it proposes, from random play, what an author has not declared."""
