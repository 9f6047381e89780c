"""Learns from marks once a list is made, so that no mark can upset what the harvest learned from the request."""
