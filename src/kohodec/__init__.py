"""An image codec built on Kohonen networks."""
