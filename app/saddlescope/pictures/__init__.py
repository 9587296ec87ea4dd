"""What a picture holds, described once as layers. The page and `plots` only draw them."""
