"""From tiers to tokens, utterances, turns and sentences."""
