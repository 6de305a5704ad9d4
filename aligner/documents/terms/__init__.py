"""From terms to features, weights and signatures."""
