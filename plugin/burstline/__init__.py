"""When was this topic really active, and why?"""
