"""Teams, organizers and operators: the decisions on them, and mail to them."""
