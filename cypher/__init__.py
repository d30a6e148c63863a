"""Migrations, queries and the Browser style, installed as `graphmem.cypher`."""
