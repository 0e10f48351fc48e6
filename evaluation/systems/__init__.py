"""Neural reference systems, on flair and Transformers. Only `baremo tag` and `baremo train` import them."""
