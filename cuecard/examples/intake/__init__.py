"""Patient triage: a flow calls an interview of at most fifteen minutes and acts on its fields."""
