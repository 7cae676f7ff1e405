"""A run's life: started, driven, waited for, filed and resumed."""
