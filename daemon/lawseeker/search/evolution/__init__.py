"""StackGP (Haut, Banzhaf and Punch) on postfix programs, with constants tuned as Merta tunes them."""
