"""Where conversations and approvals are kept: the protocols that a store implements, and stores in memory."""
