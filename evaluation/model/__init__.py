"""What the other packages pass around: annotations, settings, ids, labels, findings and results."""
