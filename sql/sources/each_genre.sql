each_genre($genres)
