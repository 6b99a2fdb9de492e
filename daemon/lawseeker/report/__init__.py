"""Plots, the dashboard and exports."""
