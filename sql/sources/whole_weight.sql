-- Whole numbers add up to the same in any order, so the same data always gives the same model.
round($weight / $largest * 1e12)::HUGEINT
