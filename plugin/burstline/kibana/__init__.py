"""The Kibana dashboard: its Vega charts, its saved objects and their import."""
