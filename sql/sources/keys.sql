SELECT fold(unnest($names));
