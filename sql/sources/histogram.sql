(SELECT $amount AS amount, $users AS users, $below AS below FROM $source WHERE fold($name::VARCHAR) = $key)
