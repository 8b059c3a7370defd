"""Latent class models of who watched what. Arrays in, arrays out."""
